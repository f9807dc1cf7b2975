---@type vim.lsp.Config
return {
  cmd = { 'proofmark', 'lsp' },
  root_markers = { '.git' },
  workspace_required = true,
}
