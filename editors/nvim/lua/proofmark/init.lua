-- The public functions. There is nothing to set up.

local M = {}

---The review of the current buffer's repository in a few words, or '' if there is nothing to say.
---@return string
function M.statusline()
  local client = require('proofmark.server').current()
  return client and require('proofmark.status').describe(client.id) or ''
end

return M
