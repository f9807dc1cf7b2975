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
  status.keep(context.client_id, params)
end

-- The message already names its sender, which Neovim would do again.
M['window/showMessage'] = function(_, params)
  vim.notify(params.message, LEVELS[params.type] or vim.log.levels.DEBUG)
end

-- Neovim's own handler takes over the current window, and can fail on a blank line.
M['window/showDocument'] = function(err, params, context)
  if params.external then
    return vim.lsp.handlers[context.method](err, params, context)
  end
  local bufnr = vim.uri_to_bufnr(params.uri)
  local window = vim.fn.bufwinid(bufnr)
  if window == -1 then
    vim.cmd(('topleft sbuffer %d'):format(bufnr))
  else
    vim.api.nvim_set_current_win(window)
  end
  -- The buffer may hold an earlier report.
  vim.cmd.checktime(tostring(bufnr))
  -- A linked work tree's report is stored outside it, so the path can't tell whose it is.
  vim.b[bufnr].proofmark_root = assert(vim.lsp.get_client_by_id(context.client_id)).root_dir
  return { success = true }
end

return M
