# frozen_string_literal: true

require "./until_sampled"

# Work that a profile can be searched for.
module Work
  class << self
    %i[heavy light streamed live templated imported].each do |name|
      define_method(name) do
        UntilSampled.work
        name.name
      end
    end
  end
end
