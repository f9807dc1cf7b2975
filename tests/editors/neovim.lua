-- Run by main.rs, in a repository whose branch has three bugs that the scripted model knows.
-- The steps build on each other.

local FILE = 'library/loans.py'
local HOURLY = 'The fine is charged by the hour'
local MISSING = 'A missing loan crashes'
local UNTESTED = 'No test covers what is owed'

local statusline = require('proofmark').statusline

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end

local function same(actual, expected)
  if not vim.deep_equal(actual, expected) then
    local text = 'expected %s, got %s\nmessages: %s'
    error(text:format(vim.inspect(expected), vim.inspect(actual), vim.inspect(messages)), 2)
  end
end

local function holds(text, part)
  assert(text:find(part, 1, true), ('%q is not in:\n%s'):format(part, text))
end

local function await(read, expected)
  vim.wait(20000, function()
    return vim.deep_equal(read(), expected)
  end, 10)
  same(read(), expected)
end

local function step(name, run)
  local ok, failure = xpcall(run, debug.traceback)
  assert(ok, ('%s: %s'):format(name, failure))
end

---Lets what the plugin has scheduled run.
local function settle()
  local is_settled = false
  vim.schedule(function()
    is_settled = true
  end)
  await(function()
    return is_settled
  end, true)
end

local function last_message()
  return messages[#messages]
end

local function text()
  return table.concat(vim.fn.getline(1, '$'), '\n')
end

local function attached()
  return #vim.lsp.get_clients({ name = 'proofmark', bufnr = 0 })
end

---The line of each finding in this buffer, by its title.
local function findings()
  local lines = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    lines[diagnostic.message:match('[^\n]*')] = diagnostic.lnum + 1
  end
  return lines
end

local function quickfix()
  vim.cmd('Proofmark quickfix')
  same(vim.bo.buftype, 'quickfix')
  vim.cmd.cclose()
  return vim.tbl_map(function(item)
    return ('%s:%d %s %s'):format(vim.fn.bufname(item.bufnr), item.lnum, item.type, item.text)
  end, vim.fn.getqflist())
end

local function health()
  vim.cmd('silent checkhealth proofmark')
  await(function()
    return vim.bo.filetype
  end, 'checkhealth')
  local report = text()
  vim.cmd.bwipeout()
  return report
end

local function choose(verb, title)
  vim.fn.cursor(findings()[title], 5)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == ('%s: %s'):format(verb, title)
    end,
  })
end

local function stop_server()
  vim.lsp.get_clients()[1]:stop()
  await(function()
    return { clients = #vim.lsp.get_clients(), diagnostics = #vim.diagnostic.get() }
  end, { clients = 0, diagnostics = 0 })
end

step('the command completes, and names its subcommands', function()
  same(package.loaded['proofmark.server'], nil)
  local all = { 'cancel', 'file', 'publish', 'quickfix', 'report', 'review', 'tests' }
  same(vim.fn.getcompletion('Proofmark ', 'cmdline'), all)
  same(vim.fn.getcompletion('Proofmark re', 'cmdline'), { 'report', 'review' })
  vim.cmd('Proofmark revue')
  holds(last_message(), table.concat(all, ', '))
end)

step('the committed help tags are those of the help', function()
  local doc, copy =
    vim.fs.dirname(vim.api.nvim_get_runtime_file('doc/proofmark.txt', false)[1]), vim.fn.tempname()
  vim.fn.mkdir(copy)
  assert(vim.uv.fs_copyfile(doc .. '/proofmark.txt', copy .. '/proofmark.txt'))
  vim.cmd.helptags(copy)
  same(vim.fn.readfile(doc .. '/tags'), vim.fn.readfile(copy .. '/tags'))
end)

step('a missing server is quiet until it is asked for', function()
  messages = {}
  vim.lsp.config('proofmark', { cmd = { 'no-such-program', 'lsp' } })
  vim.cmd.edit(FILE)
  settle()
  same({ messages, statusline() }, { {}, '' })
  vim.cmd('Proofmark review')
  holds(last_message(), '`no-such-program` was not found')
  holds(health(), '`no-such-program` was not found')
  vim.cmd.bwipeout()
  vim.lsp.config.proofmark = {}
end)

step('a review starts from an empty buffer', function()
  local shown = {}
  vim.api.nvim_create_autocmd('User', {
    pattern = 'ProofmarkStatus',
    callback = function()
      table.insert(shown, statusline())
    end,
  })
  vim.cmd('Proofmark file')
  holds(last_message(), 'not a file in a git repository')
  vim.cmd('Proofmark review')
  await(statusline, 'Proofmark: 3 findings')
  same(shown[1], 'Proofmark: reviewing')
  same(last_message(), 'Proofmark: Found 1 blocker, 1 warning, 1 nit.')
end)

step('a new server lists the stored findings', function()
  stop_server()
  local listed = quickfix()
  same(#listed, 3)
  holds(listed[1], FILE .. ':8 I ' .. UNTESTED)
  holds(listed[2], FILE .. ':9 W ' .. MISSING)
  holds(listed[3], FILE .. ':10 E ' .. HOURLY)
end)

step('files in the work tree are attached, with or without a filetype', function()
  for name, expected in pairs({ ['NOTES'] = 1, ['.git/COMMIT_EDITMSG'] = 0, [vim.fn.tempname()] = 0 }) do
    vim.cmd.edit(name)
    settle()
    same({ name, attached() }, { name, expected })
    vim.cmd.bwipeout()
  end
end)

step('without auto_start, the first command starts the server', function()
  stop_server()
  vim.g.proofmark = { auto_start = false }
  vim.cmd.edit(FILE)
  settle()
  same(vim.lsp.get_clients({ _uninitialized = true }), {})
  messages = {}
  vim.cmd('Proofmark file')
  same(attached(), 1)
  await(last_message, 'Proofmark: Found 1 blocker, 1 warning, 1 nit.')
  vim.g.proofmark = nil
end)

step('opening a file starts the server', function()
  stop_server()
  vim.cmd.edit()
  await(findings, { [UNTESTED] = 8, [MISSING] = 9, [HOURLY] = 10 })
end)

step('findings follow typing', function()
  vim.cmd('normal! ggO# typed')
  await(findings, { [UNTESTED] = 9, [MISSING] = 10, [HOURLY] = 11 })
end)

step('a fix is one change, which undo and redo follow', function()
  -- A script's edits would otherwise all be undone together.
  vim.o.undolevels = vim.o.undolevels
  local before = text()
  local after = before:gsub('late %* 24', 'late')
  choose('Fix', HOURLY)
  await(findings, { [UNTESTED] = 9, [MISSING] = 10 })
  same(text(), after)
  vim.cmd('silent undo')
  same(text(), before)
  await(findings, { [UNTESTED] = 9, [MISSING] = 10, [HOURLY] = 11 })
  vim.cmd('silent redo')
  same(text(), after)
  await(findings, { [UNTESTED] = 9, [MISSING] = 10 })
end)

step('the report opens, and is new after a dismissal', function()
  local function report()
    vim.cmd('Proofmark report')
    await(function()
      return vim.bo.filetype
    end, 'markdown')
    local markdown = text()
    vim.cmd.close()
    return markdown
  end
  vim.fn.search('^$')
  holds(report(), MISSING)
  choose('Dismiss', MISSING)
  await(findings, { [UNTESTED] = 9 })
  local markdown = report()
  holds(markdown, UNTESTED)
  same(markdown:find(MISSING, 1, true), nil)
  same(statusline(), 'Proofmark: 1 finding')
  same(#quickfix(), 1)
end)

step('the health check passes without a model, and names a wrong option', function()
  local report = health()
  holds(report, 'Running in ' .. vim.fn.getcwd())
  holds(report, 'store: holds a review of this branch')
  same({ report:match('ERROR.*'), report:match('WARNING.*'), report:match('model: .*') }, {})
  vim.g.proofmark = { autostart = false }
  holds(health(), 'vim.g.proofmark.autostart is not an option')
end)

step('publishing asks first', function()
  vim.cmd('silent wall')
  local question
  vim.lsp.handlers['window/showMessageRequest'] = function(_, params)
    question = params.message
    return params.actions[1]
  end
  vim.cmd('Proofmark publish')
  await(function()
    return last_message():match('Posted 1 finding')
  end, 'Posted 1 finding')
  holds(question, '1 finding goes to town/library#7')
end)

vim.cmd('qall!')
