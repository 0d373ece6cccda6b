# frozen_string_literal: true

require "./spin"

# Work that a profile can be searched for.
module Work
  class << self
    %i[heavy light streamed live templated imported].each do |name|
      define_method(name) do
        spin(0.02)
        name.to_s
      end
    end
  end
end
