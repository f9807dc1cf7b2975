(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @type
(module name: (_) @name) @type
(assignment left: (constant) @name) @value
((call method: (identifier) @_verb arguments: (argument_list (simple_symbol) @name)) @value
  (#any-of? @_verb "attr_reader" "attr_writer" "attr_accessor" "scope" "has_many" "has_one" "belongs_to"))
((call method: (identifier) @_verb) @import
  (#any-of? @_verb "require" "require_relative"))
(comment) @comment
[(string_content) (heredoc_content)] @string
