(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(const_spec name: (identifier) @name) @value
(var_spec name: (identifier) @name) @value
(field_declaration name: (field_identifier) @name) @value
(import_spec) @import
(comment) @comment
[(interpreted_string_literal_content) (raw_string_literal_content)] @string
