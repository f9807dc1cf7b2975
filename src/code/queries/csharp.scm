(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(property_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(struct_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @value
(record_declaration (parameter_list (parameter name: (_) @name) @value))
(enum_member_declaration name: (_) @name) @value
(using_directive) @import
(comment) @comment
[(string_literal_content) (verbatim_string_literal) (raw_string_content)] @string
