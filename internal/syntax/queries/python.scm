(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(type_alias_statement . (type) @name) @type
(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @variable
(assignment left: (attribute object: (identifier) @_object attribute: (_) @name) (#any-of? @_object "self")) @field

(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

(call function: (_) @call)
(decorator [(identifier) (attribute)] @call)

(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement module_name: (_) @import)
(import_from_statement module_name: (_) @import name: [(dotted_name) @imported (aliased_import name: (_) @imported)])
(call
  function: [(identifier) @_function (attribute attribute: (_) @_function)]
  arguments: (argument_list . (string (string_content) @import))
  (#any-of? @_function "import_module" "__import__"))

(decorated_definition) @wrapper
(decorator) @attribute
(comment) @comment
(expression_statement . (string) @docstring)
