(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @container)) name: (_) @name) @method
(method_elem name: (_) @name) @method
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
(field_declaration name: (field_identifier) @name) @field
(source_file (const_declaration (const_spec name: (identifier) @name) @constant))
(source_file (var_declaration [
  (var_spec name: (identifier) @name) @variable
  (var_spec_list (var_spec name: (identifier) @name) @variable)]))
(call_expression
  function: (selector_expression field: (_) @_method)
  arguments: (argument_list . (interpreted_string_literal) @name (func_literal))
  (#any-of? @_method "Run")) @test

(field_declaration !name type: (_) @base)
(interface_type (type_elem (_) @base))

(call_expression function: (_) @call)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @call)
(type_conversion_expression type: (generic_type) @call)

(import_spec path: (_) @import)

[(type_declaration) (const_declaration) (var_declaration)] @wrapper
(comment) @comment
