(function_signature name: (_) @name) @function
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @method
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (_) @name) @field)
(type_alias_declaration value: [
  (object_type (property_signature name: (_) @name) @field)
  (_ (object_type (property_signature name: (_) @name) @field))])
[(required_parameter (accessibility_modifier) pattern: (identifier) @name)
 (optional_parameter (accessibility_modifier) pattern: (identifier) @name)] @field
[(abstract_class_declaration name: (_) @name)
 (interface_declaration name: (_) @name)
 (type_alias_declaration name: (_) @name)
 (enum_declaration name: (_) @name)] @type
(enum_body [(property_identifier) @name @member (enum_assignment name: (_) @name) @member])
[(internal_module name: (_) @name) (module name: (_) @name)] @module
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @variable))

(extends_clause value: (_) @base)
[(implements_clause (_) @base) (extends_type_clause (_) @base)]

(import_require_clause source: (_) @import)

(ambient_declaration) @wrapper
