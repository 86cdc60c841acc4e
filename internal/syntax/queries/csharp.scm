[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name) (destructor_declaration name: (_) @name)] @method
[(operator_declaration type: (_) @name) (conversion_operator_declaration type: (_) @name) (indexer_declaration type: (_) @name)] @method
(local_function_statement name: (_) @name) @function
[(class_declaration name: (_) @name)
 (struct_declaration name: (_) @name)
 (interface_declaration name: (_) @name)
 (enum_declaration name: (_) @name)
 (record_declaration name: (_) @name)
 (delegate_declaration name: (_) @name)] @type
[(property_declaration name: (_) @name)
 (event_declaration name: (_) @name)
 (field_declaration (variable_declaration (variable_declarator name: (_) @name)))
 (event_field_declaration (variable_declaration (variable_declarator name: (_) @name)))] @field
(record_declaration (parameter_list (parameter name: (_) @name) @field))
(enum_member_declaration name: (_) @name) @member

(base_list [(identifier) @base (qualified_name) @base (generic_name) @base (primary_constructor_base_type type: (_) @base)])

(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call)

[(namespace_declaration name: (_) @namespace) (file_scoped_namespace_declaration name: (_) @namespace)]
(using_directive !name [(identifier) (qualified_name)] @import)
(using_directive name: (_) [(identifier) (qualified_name)] @import)

(attribute_list) @attribute
(comment) @comment
