; C++ uses these rules too. A declarator that names a function makes its declaration a function.
(function_definition declarator: (_) @name) @function
[(struct_specifier name: (_) @name body: (_))
 (union_specifier name: (_) @name body: (_))
 (enum_specifier name: (_) @name body: (_))
 (type_definition declarator: (_) @name)] @type
(field_declaration declarator: (_) @name) @field
(declaration declarator: (_) @name) @variable
(enumerator name: (_) @name) @member
[(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @macro

(call_expression function: (_) @call)

(preproc_include path: (_) @import)

(comment) @comment
