[(method name: (setter name: (_) @name)) (singleton_method name: (setter name: (_) @name))] @method
[(method name: [(identifier) (constant) (operator)] @name)
 (singleton_method name: [(identifier) (constant) (operator)] @name)
 (alias name: (_) @name)] @method
(class name: (_) @name) @type
(module name: (_) @name) @module
(assignment left: (constant) @name) @constant
(call !receiver
  method: (_) @_method
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_method "attr" "attr_reader" "attr_writer" "attr_accessor" "class_attribute" "mattr_accessor" "cattr_accessor")) @field
(call !receiver
  method: (_) @_method
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_method "define_method" "alias_method" "scope")) @method
[(assignment left: [(instance_variable) (class_variable)] @name) (operator_assignment left: (instance_variable) @name)] @field
(call
  method: (_) @_method
  arguments: (argument_list . [(string) (constant) (scope_resolution)] @name)
  block: (_)
  (#any-of? @_method "describe" "context" "it" "test" "specify" "shared_examples")) @test

(superclass (_) @base)
(call !receiver
  method: (_) @_method
  arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_method "include" "extend" "prepend"))

(call !receiver method: (_) @call)
(call receiver: (_) @qualifier method: (_) @call)
; A name alone on its line can only be a call, or a variable that is returned.
(body_statement (identifier) @call)

(call method: (_) @_method arguments: (argument_list (string) @import) (#any-of? @_method "require" "load" "autoload" "require_dependency"))
(call method: (_) @_method arguments: (argument_list (string) @relative_import) (#any-of? @_method "require_relative"))

(body_statement (identifier) @access (#any-of? @access "private" "protected" "public"))
(comment) @comment
