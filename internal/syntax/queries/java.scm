[(method_declaration name: (_) @name)
 (constructor_declaration name: (_) @name)
 (compact_constructor_declaration name: (_) @name)
 (annotation_type_element_declaration name: (_) @name)] @method
[(class_declaration name: (_) @name)
 (interface_declaration name: (_) @name)
 (enum_declaration name: (_) @name)
 (record_declaration name: (_) @name)
 (annotation_type_declaration name: (_) @name)] @type
(object_creation_expression type: (_) @name @base (class_body)) @impl
(field_declaration declarator: (variable_declarator name: (_) @name)) @field
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @field))
(enum_constant name: (_) @name) @member

(superclass (_) @base)
[(super_interfaces (type_list (_) @base)) (extends_interfaces (type_list (_) @base))]

(method_invocation !object name: (_) @call)
(method_invocation object: (_) @qualifier name: (_) @call)
(object_creation_expression type: (_) @call)
(method_reference) @call

(package_declaration [(identifier) (scoped_identifier)] @namespace)
(import_declaration [(identifier) (scoped_identifier)] @import)
(import_declaration [(identifier) (scoped_identifier)] @import (asterisk) @imported)

[(annotation) (marker_annotation)] @attribute
[(line_comment) (block_comment)] @comment
