(class_specifier name: (_) @name body: (_)) @type
(alias_declaration name: (_) @name) @type
(namespace_definition name: (_) @name) @scope
(using_declaration) @import
(raw_string_content) @string
