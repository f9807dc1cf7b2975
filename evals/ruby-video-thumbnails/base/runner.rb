require "open3"

# Runs a program and returns what it prints.
module Runner
  Failed = Class.new(StandardError)

  def self.run(program, *arguments)
    output, status = Open3.capture2e([program, program], *arguments)
    raise Failed, output unless status.success?

    output
  end
end
