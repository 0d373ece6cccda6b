# frozen_string_literal: true

require_relative "../profile"
require_relative "invalidations"
require_relative "site_list"
require_relative "../report/advice"

module Rbsight
  module CallSites
    # The checks behind the Minitest assertions and RSpec matchers. Each runs the block and returns what was wrong, a
    # line for each fault.
    module CacheAssertions
      class << self
        def invalidations(&)
          Invalidations.new(record(c_calls: false, &)).to_a
                       .map { "#{_1.file}:#{_1.line}: #{Report::Advice.for_change(_1)}" }
        end

        # A block that never reaches the code would pass for the wrong reason, so that is a fault too.
        def polymorphism(code, &)
          places = Rbsight.call_sites(code).to_h { [place(_1), true] }
          sites = SiteList.new(record(&)).to_a.select { _1.calls.positive? && !_1.row.via && places[place(_1)] }
          return ["the block ran none of its call sites"] if sites.empty? && places.any?

          sites.select { _1.classes > 1 }
               .map { "#{_1.file}:#{_1.line}: `#{_1.name}` saw #{Report::Advice.classes_of(_1)}" }
        end

        private

        def record(**options, &) = Rbsight.profile(mode: :sites, source: false, **options, &).tables

        def place(site)
          [File.exist?(site.file.to_s) ? File.realpath(site.file) : site.file, site.line, site.name.to_s]
        end
      end
    end
  end
end
