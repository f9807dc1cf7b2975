-- The command and the autocommand. Everything else is loaded when it is first needed.

if vim.g.loaded_proofmark then
  return
end
vim.g.loaded_proofmark = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('Proofmark needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Proofmark', function(command)
  require('proofmark.commands').run(vim.trim(command.args))
end, {
  desc = 'Review the branch with Proofmark',
  nargs = '?',
  bar = true,
  complete = function(lead)
    return require('proofmark.commands').complete(lead)
  end,
})

-- Scheduled, so that the file shows first and LspAttach handlers see its filetype.
local attach = vim.schedule_wrap(function(bufnr)
  require('proofmark.server').attach(bufnr)
end)

-- vim.lsp.enable() waits for FileType, and so would miss the files that have none.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
  desc = 'Attach Proofmark to the files of git repositories',
  group = vim.api.nvim_create_augroup('proofmark', {}),
  callback = function(event)
    attach(event.buf)
  end,
})

-- A plugin manager may load this after files have been opened.
for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_get_name(bufnr) ~= '' then
    attach(bufnr)
  end
end
