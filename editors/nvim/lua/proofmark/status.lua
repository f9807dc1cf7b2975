-- What each server has said of its review, kept so that the status line costs little.

---The parameters of proofmark/status.
---@class proofmark.Status
---@field state 'running'|'complete'|'incomplete'|'cancelled'|'failed'
---@field message string
---@field steps integer
---@field tokens integer

---By client id.
---@type table<integer, proofmark.Status>
local latest = {}

---The diagnostics that were last sent, by client id and URI.
---@type table<integer, table<string, lsp.Diagnostic[]>>
local sent = vim.defaulttable(function()
  return {}
end)

local M = {}

---@param client_id integer
---@param status proofmark.Status
function M.set(client_id, status)
  latest[client_id] = status
  vim.cmd.redrawstatus({ bang = true })
end

---@param client_id integer
---@param params lsp.PublishDiagnosticsParams
function M.keep(client_id, params)
  local before = sent[client_id][params.uri]
  sent[client_id][params.uri] = params.diagnostics
  if #(before or {}) ~= #params.diagnostics then
    vim.cmd.redrawstatus({ bang = true })
  end
end

---@param client_id integer
---@return table<string, lsp.Diagnostic[]>
function M.diagnostics(client_id)
  return sent[client_id]
end

---Holds none of a model's words, so it needs no escaping in a status line.
---@param client_id integer
---@return string
function M.describe(client_id)
  local status, parts, total = latest[client_id], {}, 0
  for _, diagnostics in pairs(sent[client_id]) do
    for _, diagnostic in ipairs(diagnostics) do
      -- The diagnostic of a file that was not reviewed has no id.
      total = total + (type(vim.tbl_get(diagnostic, 'data', 'id')) == 'string' and 1 or 0)
    end
  end
  if status and status.state == 'running' then
    table.insert(parts, status.steps == 0 and 'reviewing' or ('reviewing, step %d'):format(status.steps))
  elseif status and status.state ~= 'complete' then
    table.insert(parts, status.state)
  end
  if total > 0 then
    table.insert(parts, total == 1 and '1 finding' or ('%d findings'):format(total))
  end
  return #parts > 0 and 'Proofmark: ' .. table.concat(parts, ', ') or ''
end

return M
