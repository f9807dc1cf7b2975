-- The client's defaults, which vim.lsp.config('proofmark', …) overrides.

---@type vim.lsp.Config
return {
  cmd = { 'proofmark', 'lsp' },
  root_markers = { '.git' },
  workspace_required = true,
  -- Asks for proofmark/status.
  capabilities = { experimental = { proofmark = true } },
  handlers = require('proofmark.handlers'),
  -- Neovim clears only attached buffers, and findings in unopened files would outlive their server.
  on_exit = vim.schedule_wrap(function(_, _, client_id)
    vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(client_id))
  end),
}
