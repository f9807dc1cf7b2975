; C++ uses these too.
(function_definition declarator: (_) @name) @function
(preproc_function_def name: (_) @name) @function
(struct_specifier name: (_) @name body: (_)) @type
(union_specifier name: (_) @name body: (_)) @type
(enum_specifier name: (_) @name body: (_)) @type
(type_definition declarator: (_) @name) @type
(preproc_def name: (_) @name) @value
(enumerator name: (_) @name) @value
(field_declaration declarator: (_) @name) @value
(declaration declarator: (_) @name) @value
(preproc_include) @import
(comment) @comment
(string_content) @string
