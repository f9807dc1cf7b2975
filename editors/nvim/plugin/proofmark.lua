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

local group = vim.api.nvim_create_augroup('proofmark', {})

-- vim.lsp.enable() waits for FileType, and so would miss the files that have none.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost', 'BufFilePost' }, {
  desc = 'Attach Proofmark to the files of git repositories',
  group = group,
  callback = function(event)
    attach(event.buf)
  end,
})

-- The server would go on sending findings under the old name, and the buffer keep those that it has.
vim.api.nvim_create_autocmd('BufFilePre', {
  desc = 'Detach Proofmark from a buffer that is being renamed',
  group = group,
  callback = function(event)
    for _, client in ipairs(vim.lsp.get_clients({ name = 'proofmark', bufnr = event.buf })) do
      vim.lsp.buf_detach_client(event.buf, client.id)
    end
  end,
})

-- A plugin manager may load this after files have been opened.
for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_get_name(bufnr) ~= '' then
    attach(bufnr)
  end
end
