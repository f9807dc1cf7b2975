-- :checkhealth proofmark. It calls no model.

local health = vim.health
local server = require('proofmark.server')

local TIMEOUT_MS = 10000

---By the first word of a line of `proofmark doctor`.
local VERDICTS = { ok = 'ok', note = 'info', fault = 'error' }

local M = {}

---Runs the server's program as it is configured, with these arguments in place of `lsp`.
---@param arguments string[]
---@return vim.SystemCompleted
local function run(arguments)
  local config, cmd = server.config(), {}
  local words = config.cmd --[[@as string[] ]]
  for index, word in ipairs(words) do
    if index > 1 and word == 'lsp' then
      break
    end
    table.insert(cmd, word)
  end
  local env = vim.tbl_extend('force', config.cmd_env or {}, { NO_COLOR = '1' })
  return vim.system(vim.list_extend(cmd, arguments), { env = env, text = true }):wait(TIMEOUT_MS)
end

local function check_options()
  local _, faults = require('proofmark.options').read()
  for _, fault in ipairs(faults) do
    health.error(fault, 'See :help proofmark-options')
  end
  if #faults == 0 then
    health.ok('The options are valid')
  end
end

---@return boolean works
local function check_program()
  local cmd, obstacle = server.config().cmd, server.obstacle()
  if obstacle then
    health.error(obstacle)
    return false
  elseif type(cmd) ~= 'table' then
    health.info('`cmd` is a function, so the program is not checked')
    return false
  end
  local version = run({ '--version' })
  if version.code ~= 0 then
    health.error(('`%s --version` failed: %s'):format(cmd[1], vim.trim(version.stderr or '')))
    return false
  end
  health.ok(('%s, at %s'):format(vim.trim(version.stdout or ''), vim.fn.exepath(cmd[1])))
  return true
end

local function list_servers()
  local clients = vim.lsp.get_clients({ name = 'proofmark' })
  for _, client in ipairs(clients) do
    health.ok('Running in ' .. client.root_dir)
  end
  if #clients == 0 then
    health.info('No server is running. One starts with a file in a git repository, or with :Proofmark')
  end
end

local function check_repository()
  local doctor = run({ 'doctor', '--no-model' })
  -- An indented line continues the one before it.
  local entries = (doctor.stdout or ''):gsub('\n +', '; ')
  for verdict, subject, text in entries:gmatch('(%a+) +(%a+) +([^\n]*)') do
    health[VERDICTS[verdict] or 'info'](('%s: %s'):format(subject, text))
  end
  if doctor.code ~= 0 and not ('\n' .. entries):find('\nfault') then
    health.warn(('`proofmark doctor` did not finish. %s'):format(vim.trim(doctor.stderr or '')))
  end
  health.info('Models, and settings from vim.lsp.config, are not checked. `proofmark doctor` tries models')
end

function M.check()
  health.start('Plugin and server')
  if vim.fn.has('nvim-0.11') == 0 then
    health.error('Proofmark needs Neovim 0.11 or later')
    return
  end
  check_options()
  local works = check_program()
  list_servers()
  if works then
    health.start('Working directory')
    check_repository()
  end
end

return M
