-- Starts `scaffold lsp` for Python buffers.
-- `scaffold install --server` wrote this file, and `scaffold uninstall` removes it.
local command = { COMMAND }
local group = vim.api.nvim_create_augroup("scaffold", {})

local function give_up()
  vim.api.nvim_clear_autocmds({ group = group })
  vim.notify_once(
    ("scaffold's snippets are off, because %s could not run its server. "):format(command[1])
      .. "Install scaffold again, then run: scaffold install --server",
    vim.log.levels.WARN
  )
end

local function start(event)
  if vim.fn.executable(command[1]) == 0 then
    return give_up()
  end
  vim.lsp.start({
    name = "scaffold",
    cmd = command,
    on_exit = function(status)
      if status ~= 0 then
        vim.schedule(give_up)
      end
    end,
  }, { bufnr = event.buf })
end

vim.api.nvim_create_autocmd("FileType", { group = group, pattern = "python", callback = start })
