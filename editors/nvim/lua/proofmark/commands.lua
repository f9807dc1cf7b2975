-- The subcommands of :Proofmark.

local repository = require('proofmark.repository')
local server = require('proofmark.server')

local M = {}

---@param message string?
local function fail(message)
  vim.notify(('Proofmark: %s'):format(message), vim.log.levels.ERROR)
end

---@param action fun(client: vim.lsp.Client)
local function with_server(action)
  local client, failure = server.connect()
  if client then
    action(client)
  else
    fail(failure)
  end
end

---Runs one of the server's commands. The server itself reports the outcome.
---@param name string
---@param uri string? What it is about, if not the whole repository.
---@param tests boolean? Lets the model run the tests.
local function execute(name, uri, tests)
  with_server(function(client)
    local argument = { uri = uri or vim.uri_from_fname(client.root_dir), tests = tests }
    client:exec_cmd({ title = name, command = 'proofmark.' .. name, arguments = { argument } })
  end)
end

---@type table<string, fun()>
local subcommands = {}

function subcommands.review()
  execute('review')
end

function subcommands.file()
  if repository.holding(vim.api.nvim_get_current_buf()) then
    execute('review', vim.uri_from_bufnr(0))
  else
    fail('this buffer is not a file in a git repository')
  end
end

function subcommands.tests()
  execute('review', nil, true)
end

function subcommands.cancel()
  if server.current() then
    execute('cancel')
  else
    vim.notify('Proofmark: no review is running')
  end
end

function subcommands.publish()
  execute('publish')
end

function subcommands.report()
  execute('report')
end

function subcommands.quickfix()
  with_server(require('proofmark.quickfix').open)
end

---@param lead string
---@return string[]
function M.complete(lead)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

---@param name string
function M.run(name)
  if subcommands[name] then
    subcommands[name]()
  else
    fail('use one of ' .. table.concat(M.complete(''), ', '))
  end
end

return M
