# frozen_string_literal: true

require_relative "../cli/command_line"
require_relative "procfs"
require_relative "refusal"

module Rbsight
  module Attach
    # Another process, with the Ruby VM that has been found in its memory.
    class RubyProcess
      # It has ended, or runs something else.
      class Absent < Error; end
      # Its VM may just not be ready.
      class Unready < Error; end

      # The start of a file that is mapped from its first byte.
      IMAGE = %r{^(\h+)-\h+ r\S+ 0+ \S+ \d+ +/(?!dev/)(.*)}
      # The start of what a server's worker calls itself, such as "puma: cluster worker 0".
      TITLE = /\A[\w-]+:(?: [a-z]+)*(?: \d+)?/
      RETRY_AFTER_S = 0.02

      attr_reader :pid, :vm

      def self.open(pid, attempts: 1)
        new(pid)
      rescue Unready
        raise if (attempts -= 1).zero?

        sleep RETRY_AFTER_S
        retry
      end

      def initialize(pid)
        @pid = pid
        @vm = find_vm
      end

      def ruby = vm.description[/\Aruby (\d+\.\d+\.\d+)/, 1] || vm.description

      def command(arguments: false)
        words = Procfs.command_of(pid)
        return CLI::CommandLine.whole(words) if arguments

        [CLI::CommandLine.without_arguments(words), words.first.to_s[TITLE].to_s, name].find { !_1.empty? }.to_s
      end

      private

      def find_vm
        found = images.lazy.map { Native::RemoteVM.of_process(pid, _1) }.find { _1.status != :not_ruby }
        found && found.status == :found ? found : raise(fault_of(found))
      rescue Errno::ENOENT, Errno::ESRCH
        raise Absent, "there is no process #{pid}"
      rescue Errno::EACCES, Errno::EPERM
        raise Error, Refusal.of(pid).message
      rescue Errno::ENOSYS
        raise Error, "cannot read process #{pid}: this kernel or its sandbox has no process_vm_readv. Use the agent"
      end

      # The likeliest first.
      def images
        File.binread("/proc/#{pid}/maps").scan(IMAGE).partition { |_, path| File.basename(path).include?("ruby") }
            .flatten(1).map { |start, _| start.to_i(16) }
      end

      def fault_of(found)
        return Absent.new(not_ruby) unless found
        return Unready.new(misfit(found.description)) if found.status == :does_not_fit

        Error.new("process #{pid} runs #{found.description}. This rbsight reads releases of CRuby 3.1 to 4.0 from " \
                  "outside, on x86-64 and arm64: upgrade rbsight, or use the agent")
      end

      def name = Procfs.read(pid, "comm").to_s.chomp.force_encoding(Encoding::UTF_8).scrub

      def not_ruby
        "process #{pid} (#{name}) is not CRuby. `pgrep -a ruby` or `ps ax` may show the one that you mean"
      end

      def misfit(description)
        "process #{pid} runs #{description}, but its VM is not laid out as that release's. If it is starting or " \
          "ending, try again. If it was patched or built for debugging, use the agent"
      end
    end
  end
end
