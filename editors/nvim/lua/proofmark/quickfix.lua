-- A repository's findings as a quickfix list.

local TITLE = 'Proofmark'
local TIMEOUT_MS = 2000
local SETTLE_MS = 50

local M = {}

---A server that has just started, or has yet to hear of an edit, still has diagnostics to send.
---An answer to any request shows that it has caught up, and they follow within a moment.
---@param client vim.lsp.Client
local function catch_up(client)
  client:request_sync('textDocument/hover', {
    textDocument = { uri = vim.uri_from_fname(client.root_dir) },
    position = { line = 0, character = 0 },
  }, TIMEOUT_MS, 0)
  vim.wait(SETTLE_MS)
end

---@param client vim.lsp.Client
function M.open(client)
  catch_up(client)
  local namespace = vim.lsp.diagnostic.get_namespace(client.id)
  -- Wiping a buffer takes its diagnostics along.
  for uri, diagnostics in pairs(require('proofmark.status').diagnostics(client.id)) do
    if #diagnostics > 0 and #vim.diagnostic.get(vim.uri_to_bufnr(uri), { namespace = namespace }) == 0 then
      local context = { client_id = client.id, method = 'textDocument/publishDiagnostics' }
      vim.lsp.diagnostic.on_publish_diagnostics(nil, { uri = uri, diagnostics = diagnostics }, context)
    end
  end
  local items = vim.diagnostic.toqflist(vim.diagnostic.get(nil, { namespace = namespace }))
  for _, item in ipairs(items) do
    -- The title alone, and no end position, so that an entry fits on its line.
    item.text, item.end_lnum, item.end_col = item.text:match('[^\n]*'), nil, nil
  end

  local is_ours = vim.fn.getqflist({ title = true }).title == TITLE
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = TITLE, items = items })
    vim.cmd('botright cwindow')
  end
  if #items == 0 then
    vim.notify('Proofmark: no findings are open')
  end
end

return M
