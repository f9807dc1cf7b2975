(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(const_element . (name) @name) @value
(property_element name: (_) @name) @value
(enum_case name: (_) @name) @value
(namespace_use_declaration) @import
(comment) @comment
[(string_content) (nowdoc_string)] @string
(property_promotion_parameter visibility: (_) @owner name: (_) @name) @value
