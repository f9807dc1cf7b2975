-- Which git repository a buffer belongs to.

local M = {}

---The root of the work tree that holds the buffer's file. Nil for a buffer that is no such file.
---@param bufnr integer
---@return string?
function M.holding(bufnr)
  if not vim.api.nvim_buf_is_loaded(bufnr) or vim.bo[bufnr].buftype ~= '' then
    return nil
  end
  local path = vim.api.nvim_buf_get_name(bufnr)
  local is_url = path:find('^%a[%w+.-]*://')
  -- Commit messages and the report are there, and are no part of the work tree.
  local is_git_data = path:find('[/\\]%.git[/\\]')
  if path == '' or is_url or is_git_data or vim.fn.isdirectory(path) == 1 then
    return nil
  end
  return vim.fs.root(path, '.git')
end

---The root that a command is about: the current file's or report's, or else the working directory's.
---@return string?
function M.current()
  return M.holding(vim.api.nvim_get_current_buf())
    or vim.b.proofmark_root
    or vim.fs.root(vim.fn.getcwd(), '.git')
end

return M
