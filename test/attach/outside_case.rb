# frozen_string_literal: true

require_relative "../support/agent_case"
require_relative "../../lib/rbsight/profile"
require_relative "../../lib/rbsight/attach/ruby_process"

# Reads programs that have nothing of rbsight's loaded.
class OutsideCase < AgentCase
  Attach = Rbsight.const_get(:Attach)
  PROGRAMS = File.expand_path("../programs/outside", __dir__)
  # `rake test:outside` lists every supported Ruby.
  RUBIES = ENV.fetch("RBSIGHT_TARGET_RUBIES", RbConfig.ruby).split(File::PATH_SEPARATOR).freeze
  YAMA = Attach::Procfs.read("sys", "kernel/yama/ptrace_scope").to_i

  # Defines a test for each Ruby, whose block gets its program.
  def self.for_each_ruby(name, &test)
    RUBIES.each_with_index { |ruby, index| define_method(:"#{name}_#{index}") { instance_exec(ruby, &test) } }
  end

  def setup
    skip "kernel.yama.ptrace_scope forbids reading a sibling" if (Process.euid.zero? ? 2 : 0) < YAMA
  end

  def target(*arguments, ruby: RbConfig.ruby, **options)
    background(ruby, "--disable-gems", "-W0", *arguments, **options).tap { _1.await(/\Aready\z/) }
  end

  def program(name) = File.join(PROGRAMS, "#{name}.rb")

  def inline(source, **options)
    target(write("inline.rb", "def ready = puts('ready') || $stdout.flush\n#{source}"), **options)
  end

  def dump(pid) = JSON.parse(assert_success(rbsight("dump", pid.to_s, "-f", "json")).out).fetch("processes")

  # The first dump of a process for which the block is true.
  def dump_when(pid) = eventually("the state") { dump(pid).first.then { _1 if yield _1 } }

  def dump_at_rest(pid)
    dump_when(pid) { |process| process["threads"].all? { _1["state"] == "blocked" && !_1["holds_gvl"] } }
  end

  def functions(thread) = thread["stack"].map { _1["function"] }
end
