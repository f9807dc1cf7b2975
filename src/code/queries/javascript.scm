(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(field_definition property: (_) @name) @value
(assignment_expression left: (member_expression object: (this) @owner property: (_) @name)) @value
