# frozen_string_literal: true

require_relative "procfs"

module Rbsight
  module Attach
    # Why the kernel will not let us read a process, and what to do about it.
    class Refusal
      SYS_PTRACE = 1 << 19
      ADD_CAPABILITY = "Start the container with --cap-add SYS_PTRACE (in Kubernetes, add SYS_PTRACE to " \
                       "securityContext.capabilities), or run rbsight on the host"

      def self.of(pid)
        new(pid, owner: Procfs.user_of(pid), user: Process.euid,
                 capable: Procfs.status("self", "CapEff").first.to_s.to_i(16).anybits?(SYS_PTRACE),
                 scope: Procfs.read("sys", "kernel/yama/ptrace_scope").to_i)
      end

      # `scope` is the setting of Yama, or 0.
      def initialize(pid, owner:, user:, capable:, scope:)
        @pid = pid
        @owner = owner
        @user = user
        @capable = capable
        @scope = scope
      end

      def message = "cannot read process #{@pid}: #{cause}"

      private

      def cause
        return "kernel.yama.ptrace_scope is 3, which forbids that until a reboot. Use the agent" if @scope >= 3
        return "a security policy (seccomp, SELinux or AppArmor) forbids process_vm_readv" if @capable
        return "root lacks the SYS_PTRACE capability here, as in a container. #{ADD_CAPABILITY}" if @user.zero?
        return "it belongs to another user. Run rbsight with sudo" if @owner != @user
        return yama if @scope.positive?

        "it has changed its user or has privileges, or a seccomp filter is in the way. Run rbsight with sudo. " \
          "#{ADD_CAPABILITY.sub("Start the container", "If this is a container, start it")}"
      end

      def yama
        "kernel.yama.ptrace_scope is #{@scope}. Run rbsight with sudo, or allow it for your own processes: " \
          "sudo sysctl kernel.yama.ptrace_scope=0"
      end
    end
  end
end
