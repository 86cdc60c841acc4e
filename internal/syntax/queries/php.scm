(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
[(class_declaration name: (_) @name)
 (interface_declaration name: (_) @name)
 (trait_declaration name: (_) @name)
 (enum_declaration name: (_) @name)] @type
(property_declaration (property_element name: (variable_name (name) @name))) @field
(property_promotion_parameter name: (variable_name (name) @name)) @field
(const_declaration (const_element . (name) @name)) @constant
(function_call_expression function: (name) @_function arguments: (arguments . (argument (string) @name)) (#any-of? @_function "define")) @constant
(enum_case name: (_) @name) @member

[(base_clause [(name) (qualified_name)] @base)
 (class_interface_clause [(name) (qualified_name)] @base)
 (use_declaration [(name) (qualified_name)] @base)]

(function_call_expression function: [(name) (qualified_name)] @call)
[(member_call_expression object: (_) @qualifier name: (name) @call)
 (nullsafe_member_call_expression object: (_) @qualifier name: (name) @call)
 (scoped_call_expression scope: (_) @qualifier name: (name) @call)]
(object_creation_expression [(name) (qualified_name)] @call)

(namespace_definition name: (_) @namespace)
(namespace_use_declaration) @grouped_import
; A path is often joined to a folder, as in __DIR__ . '/a.php'.
[(require_expression [(string) @import (encapsed_string) @import (_ [(string) (encapsed_string)] @import)])
 (require_once_expression [(string) @import (encapsed_string) @import (_ [(string) (encapsed_string)] @import)])
 (include_expression [(string) @import (encapsed_string) @import (_ [(string) (encapsed_string)] @import)])
 (include_once_expression [(string) @import (encapsed_string) @import (_ [(string) (encapsed_string)] @import)])]

(attribute_list) @attribute
(comment) @comment
