(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(assignment left: (identifier) @name) @value
[(import_statement) (import_from_statement)] @import
(decorator) @attribute
(comment) @comment
(string_content) @string
((assignment left: (attribute object: (identifier) @owner attribute: (_) @name)) @value
  (#eq? @owner "self"))
