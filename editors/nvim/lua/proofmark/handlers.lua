-- What the server sends, where Neovim's own handling is not enough.

local status = require('proofmark.status')

---By lsp.MessageType.
local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN, vim.log.levels.INFO }

---@type table<string, lsp.Handler>
local M = {}

M['proofmark/status'] = function(_, params, context)
  status.set(context.client_id, params)
  vim.api.nvim_exec_autocmds('User', { pattern = 'ProofmarkStatus', data = params, modeline = false })
end

M['textDocument/publishDiagnostics'] = function(err, params, context)
  vim.lsp.handlers[context.method](err, params, context)
  status.count(context.client_id, params)
end

-- The message already names its sender, which Neovim would do again.
M['window/showMessage'] = function(_, params)
  vim.notify(params.message, LEVELS[params.type] or vim.log.levels.DEBUG)
end

M['window/showDocument'] = function(err, params, context)
  local result = vim.lsp.handlers[context.method](err, params, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if client and not params.external then
    local bufnr = vim.uri_to_bufnr(params.uri)
    -- The buffer may hold an earlier report.
    vim.cmd.checktime(tostring(bufnr))
    -- A linked work tree's report is stored outside it, so the path can't tell.
    vim.b[bufnr].proofmark_root = client.root_dir
  end
  return result
end

return M
