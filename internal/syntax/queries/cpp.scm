[(class_specifier name: (_) @name body: (_))
 (alias_declaration name: (_) @name)
 (concept_definition name: (_) @name)] @type

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

(new_expression type: (_) @call)

(field_declaration_list (access_specifier) @access)
(template_declaration) @wrapper
