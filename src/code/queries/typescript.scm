(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (_) @name) @scope
(public_field_definition name: (_) @name) @value
(property_signature name: (_) @name) @value
(enum_body name: (_) @name @value)
(enum_assignment name: (_) @name) @value
(required_parameter (accessibility_modifier) @owner pattern: (identifier) @name) @value
