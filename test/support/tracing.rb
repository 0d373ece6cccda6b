# frozen_string_literal: true

# Methods to be traced. None calls a C method, unless that is its purpose.
module Work
  class << self
    def leaf = nil
    def other = nil
    def pair = [leaf, leaf]
    def around = yield
    def inner = yield
    def nap(seconds) = sleep(seconds)
    def fail = raise(IOError, "from the block")
    def nest(depth, &) = depth.zero? ? yield : nest(depth - 1, &)
    def allocate(count) = (_ = [count] until (count -= 1).negative?)

    # Burns this much of the thread's CPU time.
    def spin(seconds)
      stop = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
      Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) >= stop and break while 7**2000
    end
  end
end

# For tests that trace the test process.
module Tracing
  MS = 1_000_000

  def trace(**options, &) = Rbsight.profile(mode: :trace, **options, &)

  def traces_ractors? = RUBY_VERSION >= "4.0" && usual_build?
  def own_block = "block in #{self.class}##{name}"

  # Calls by path, with only Work's methods in the paths: { "around > leaf" => 2 }.
  def work_paths(profile)
    by_path(profile).each_with_object({}) do |(path, calls), sums|
      next unless path.match?(/Work\.\w+\z/)

      key = path.scan(/Work\.(\w+)/).join(" > ")
      sums[key] = sums.fetch(key, 0) + calls
    end
  end

  # Runs a program that loads rbsight and Work, and sets `profile`.
  def profile_from(source, **options)
    assert_success ruby("#{source}\nprofile.save('profile.rbsight')", "-W0", "-rrbsight", "-r#{__FILE__}", **options)
    saved
  end
end
