; What JavaScript and TypeScript share.
[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function
(method_definition name: (_) @name) @method
[(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)])
 (assignment_expression left: (_) @name right: [(arrow_function) (function_expression) (generator_function)])
 (pair key: (_) @name value: [(arrow_function) (function_expression) (generator_function)])] @function
(function_expression name: (_) @name) @function
[(class_declaration name: (_) @name) (class name: (_) @name)] @type
(variable_declarator name: (identifier) @name value: (class !name)) @type
(program [
  (lexical_declaration (variable_declarator name: (identifier) @name) @variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @variable)])
(export_statement declaration: (_ (variable_declarator name: (identifier) @name) @variable))
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @field
(assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  (#any-of? @_object "exports" "module.exports")) @variable
; The keys of a top-level object, which often serves as an enum.
(program [
  (lexical_declaration (variable_declarator value: (object (pair key: (property_identifier) @name) @field)))
  (export_statement declaration: (_ (variable_declarator value: (object (pair key: (property_identifier) @name) @field))))])
(call_expression
  function: [
    (identifier) @_function
    (member_expression object: (identifier) @_function)
    (call_expression function: (member_expression object: (identifier) @_function))]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
  (#any-of? @_function "describe" "it" "test" "suite" "context")) @test
(call_expression
  function: (identifier) @name
  arguments: (arguments . [(arrow_function) (function_expression)])
  (#any-of? @name "before" "after" "beforeEach" "afterEach" "beforeAll" "afterAll")) @test

(call_expression function: [(identifier) (member_expression)] @call)
(new_expression constructor: (_) @call)

[(import_statement source: (_) @import) (export_statement source: (_) @import)]
(import_statement
  (import_clause [(identifier) @imported (named_imports (import_specifier name: (_) @imported))])
  source: (_) @import)
(export_statement (export_clause (export_specifier name: (_) @imported)) source: (_) @import)
(call_expression
  function: (_) @_function
  arguments: (arguments [(string) (template_string)] @import)
  (#any-of? @_function "require" "import" "require.resolve"))
(call_expression
  function: (_) @_function
  arguments: (arguments . (string) @import)
  (#any-of? @_function "jest.mock" "vi.mock" "jest.requireActual" "vi.importActual"))

(export_statement !source (export_clause (export_specifier name: (_) @export)))
(export_statement value: (identifier) @export)
(export_statement !declaration) @export_line
(assignment_expression
  left: (_) @_target
  right: [(identifier) @export (object [(shorthand_property_identifier) @export (pair value: (identifier) @export)])]
  (#any-of? @_target "module.exports"))
(assignment_expression left: (_) @_target (#any-of? @_target "module.exports")) @export_line

[(export_statement) (lexical_declaration) (variable_declaration)] @wrapper
(decorator) @attribute
(comment) @comment
