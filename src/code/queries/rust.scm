(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(impl_item type: (_) @name) @scope
(mod_item name: (_) @name body: (_)) @scope
(const_item name: (_) @name) @value
(static_item name: (_) @name) @value
(field_declaration name: (_) @name) @value
(enum_variant name: (_) @name) @value
(use_declaration) @import
(attribute_item) @attribute
[(line_comment) (block_comment)] @comment
(string_content) @string
