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

---The number of findings, by client id and URI.
---@type table<integer, table<string, integer>>
local findings = vim.defaulttable(function()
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
function M.count(client_id, params)
  local count = #vim.tbl_filter(function(diagnostic)
    -- The diagnostic of a file that was not reviewed has no id.
    return type(vim.tbl_get(diagnostic, 'data', 'id')) == 'string'
  end, params.diagnostics)
  if findings[client_id][params.uri] ~= count then
    findings[client_id][params.uri] = count
    vim.cmd.redrawstatus({ bang = true })
  end
end

---Holds none of a model's words, so it needs no escaping in a status line.
---@param client_id integer
---@return string
function M.describe(client_id)
  local status, parts, total = latest[client_id], {}, 0
  for _, count in pairs(findings[client_id]) do
    total = total + count
  end
  if status and status.state == 'running' then
    table.insert(parts, status.steps == 0 and 'reviewing' or ('reviewing, step %d'):format(status.steps))
  elseif status and status.state ~= 'complete' then
    table.insert(parts, status.state)
  end
  if total > 0 then
    table.insert(parts, total == 1 and '1 finding' or ('%d findings'):format(total))
  elseif status and status.state == 'complete' then
    table.insert(parts, 'no findings')
  end
  return #parts > 0 and 'Proofmark: ' .. table.concat(parts, ', ') or ''
end

return M
