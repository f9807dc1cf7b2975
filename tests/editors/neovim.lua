-- Run by main.rs, in a repository whose branch has a bug that the scripted model knows.

local function await(what, holds)
  assert(vim.wait(20000, holds, 10), 'waited in vain for ' .. what)
end

vim.lsp.enable('proofmark')
vim.cmd.edit('library/loans.py')
await('the server', function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)
vim.lsp.get_clients()[1]:exec_cmd({ title = 'Review', command = 'proofmark.review' })
await('the finding', function()
  return #vim.diagnostic.get(0) == 1
end)
local found = vim.diagnostic.get(0)[1]
assert(found.lnum == 9 and vim.startswith(found.message, 'The fine is charged by the hour'))

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred
  end,
})
await('the fix', function()
  return #vim.diagnostic.get(0) == 0
end)
vim.cmd('wqall')
