-- Starting one server for each repository, and attaching that repository's files to it.

local repository = require('proofmark.repository')

local NAME = 'proofmark'
local START_TIMEOUT_MS = 5000

local M = {}

---The defaults, merged with the user's vim.lsp.config.
---@return vim.lsp.Config
function M.config()
  return assert(vim.lsp.config[NAME], 'lsp/proofmark.lua is not on the runtime path')
end

---Why the server can't be started, with the remedy. Nil if it can.
---@return string?
function M.obstacle()
  local cmd = M.config().cmd
  if type(cmd) == 'table' and vim.fn.executable(cmd[1]) == 0 then
    return ('`%s` was not found; see :help proofmark-server'):format(cmd[1])
  end
end

---@param root string?
---@return vim.lsp.Client?
local function serving(root)
  return vim.iter(vim.lsp.get_clients({ name = NAME })):find(function(client)
    return client.root_dir == root and not client:is_stopped()
  end)
end

---Starts the repository's server, unless it runs, and attaches all its open files.
---@param root string
---@return vim.lsp.Client?
local function start(root)
  local config = vim.tbl_extend('force', vim.deepcopy(M.config()), { root_dir = root })
  local id = vim.lsp.start(config, { attach = false })
  if not id then
    return nil
  end
  for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
    if repository.holding(bufnr) == root then
      vim.lsp.buf_attach_client(bufnr, id)
    end
  end
  return vim.lsp.get_client_by_id(id)
end

---Attaches a buffer if it is a file in a repository. Quiet about obstacles, since nobody asked.
---@param bufnr integer
function M.attach(bufnr)
  local root = repository.holding(bufnr)
  if not root then
    return
  end
  local client = serving(root)
  if client then
    vim.lsp.buf_attach_client(bufnr, client.id)
  elseif require('proofmark.options').read().auto_start and not M.obstacle() then
    start(root)
  end
end

---The server of the current repository, if it runs.
---@return vim.lsp.Client?
function M.current()
  -- The status line asks at each redraw, so the disk is the last resort.
  if #vim.lsp.get_clients({ name = NAME }) == 0 then
    return nil
  end
  return vim.lsp.get_clients({ name = NAME, bufnr = 0 })[1] or serving(repository.current())
end

---The server of the current repository, started if need be and ready for requests.
---@return vim.lsp.Client? client
---@return string? failure
function M.connect()
  local root = repository.current()
  if not root then
    return nil, 'there is no git repository here; open a file in one, or :cd to one'
  end
  local obstacle = not serving(root) and M.obstacle()
  if obstacle then
    return nil, obstacle
  end
  local client = start(root)
  if client then
    vim.wait(START_TIMEOUT_MS, function()
      return client.initialized or client:is_stopped()
    end, 5)
  end
  if not (client and client.initialized) then
    return nil, 'the server did not start; see :checkhealth proofmark'
  end
  return client
end

return M
