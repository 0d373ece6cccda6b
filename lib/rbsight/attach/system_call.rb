# frozen_string_literal: true

require "socket"
require_relative "procfs"

module Rbsight
  module Attach
    # The system call in which a thread of another process sleeps.
    class SystemCall
      # By their numbers. Those under `descriptor` have one as their first argument, and `poll` a list.
      CALLS = {
        "x86_64" => { descriptor: [0, 1, 17, 18, 19, 20, 42, 43, 44, 45, 46, 47, 73, 74, 75, 288], poll: [7, 271],
                      select: [23, 232, 270, 281, 441], child: [61, 247], sleep: [35, 230] },
        "aarch64" => { descriptor: [32, *63..68, 82, 83, 202, 203, 206, 207, 211, 212, 242], poll: [73],
                       select: [22, 72, 441], child: [95, 260], sleep: [101, 115] }
      }.fetch(RUBY_PLATFORM[/\A[^-]+/], {}).freeze
      LISTENING = "0A"

      def initialize(process, task)
        @process = process
        number, *arguments = Procfs.read(process.pid, "task/#{task}/syscall").to_s.split
        @call = CALLS.find { |_, numbers| numbers.include?(Integer(number.to_s, exception: false)) }&.first
        @first, @second = arguments.map { _1.to_i(16) }
      end

      # "io", "child", "sleep" or nil.
      def kind
        return "sleep" if @call == :poll && @second&.zero?

        %i[descriptor poll select].include?(@call) ? "io" : @call&.name
      end

      # What it waits on, if that is one file or socket.
      def subject
        number = descriptor or return
        target = File.readlink("/proc/#{@process.pid}/fd/#{number}").force_encoding(Encoding::UTF_8).scrub
        "#{socket(target[/\Asocket:\[(\d+)\]/, 1]) || target} (fd #{number})"
      rescue SystemCallError
        nil
      end

      private

      # Up to 3.2, Ruby polls a descriptor of its own after the program's.
      def descriptor
        return @first if @call == :descriptor

        @process.vm.read_int(@first) if @call == :poll && (@second == 1 || (@second == 2 && @process.ruby < "3.3"))
      end

      def socket(inode)
        return unless inode

        rows = %w[tcp tcp6].flat_map { Procfs.read(@process.pid, "net/#{_1}").to_s.lines.grep(/ #{inode} /) }
        _, local, remote, state = rows.map(&:split).find { _1[9] == inode }
        state && (state == LISTENING ? "TCP listener #{address(local)}" : "TCP connection to #{address(remote)}")
      end

      # The kernel prints the address as words of this machine's byte order.
      def address(text)
        host, port = text.split(":")
        words = host.scan(/\h{8}/).map { _1.to_i(16) }
        family, form = words.one? ? [Socket::AF_INET, "SnLx8"] : [Socket::AF_INET6, "Snx4L4x4"]
        Addrinfo.new([family, port.to_i(16), *words].pack(form)).inspect_sockaddr
      end
    end
  end
end
