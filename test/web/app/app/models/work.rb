# frozen_string_literal: true

# Work that a profile can be searched for.
module Work
  class << self
    %i[heavy light streamed live templated imported].each do |name|
      define_method(name) do |seconds = 0.02|
        finish = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
        "x" * 100 while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < finish
        name.name
      end
    end
  end
end
