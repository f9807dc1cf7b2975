-- The plugin's own options, in vim.g.proofmark. The server's go through vim.lsp.config.

---@class proofmark.Options
---@field auto_start boolean Start the server when a file is opened, and not only at the first command.

---@type proofmark.Options
local DEFAULTS = { auto_start = true }

local M = {}

---Gives the options and what is wrong with them. A wrong one keeps its default.
---@return proofmark.Options options
---@return string[] faults
function M.read()
  local options, faults = vim.deepcopy(DEFAULTS), {}
  local given = vim.g.proofmark or {}
  if type(given) ~= 'table' then
    return options, { 'vim.g.proofmark must be a table' }
  end
  for name, value in vim.spairs(given) do
    if DEFAULTS[name] == nil then
      table.insert(faults, ('vim.g.proofmark.%s is not an option'):format(name))
    elseif type(value) ~= type(DEFAULTS[name]) then
      table.insert(faults, ('vim.g.proofmark.%s must be a %s'):format(name, type(DEFAULTS[name])))
    else
      options[name] = value
    end
  end
  return options, faults
end

return M
