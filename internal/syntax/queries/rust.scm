[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function
[(struct_item name: (_) @name)
 (enum_item name: (_) @name)
 (union_item name: (_) @name)
 (trait_item name: (_) @name)
 (type_item name: (_) @name)
 (associated_type name: (_) @name)] @type
(impl_item type: (_) @name) @impl
(field_declaration name: (_) @name) @field
(enum_variant name: (_) @name) @member
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @variable
(macro_definition name: (_) @name) @macro
(mod_item name: (_) @name) @module

(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))

(call_expression function: (_) @call)
(macro_invocation macro: (_) @call)
(struct_expression name: (_) @call)
; A macro's arguments are not parsed, so a name before a bracket counts as a call.
(token_tree (identifier) @call . (token_tree))

(use_declaration argument: (_) @grouped_import)
(mod_item name: (_) @import !body)
(extern_crate_declaration name: (_) @import)
(use_declaration (visibility_modifier)) @export_line

(attribute_item) @attribute
[(line_comment) (block_comment)] @comment
