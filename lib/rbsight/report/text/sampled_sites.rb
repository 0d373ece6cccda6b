# frozen_string_literal: true

require_relative "../../analysis/lookups"
require_relative "base"

module Rbsight
  module Report
    module Text
      # The call sites at which a native profile was found looking up a method.
      class SampledSites < Base
        ROWS = 15

        def write(io)
          unless view.tiers.ruby_has_symbols?
            raise Error, "method lookups cannot be seen, as this Ruby has no symbols: install its debug package " \
                         "and record again, or use --mode sites"
          end

          super
        end

        private

        def write_body
          sites = Analysis::Lookups.new(tables).to_a
          return terminal.paragraph("No sample fell in a method lookup.", :bold) if sites.empty?

          terminal.paragraph("Looking up methods after a cache had missed took #{amount(sites.sum(&:time))}, " \
                             "#{share(sites.sum(&:time))} of the run.", :bold)
          write_table(sites)
          note("A site that keeps missing is megamorphic, or its cache is being invalidated. Under a JIT it also " \
               "pays for a slow call, which is not counted here. --mode sites tells the classes and the cause.")
        end

        def write_table(sites)
          shown = view.limited(sites.select { _1.time >= view.floor }, ROWS)
          table = Table.new(terminal, %w[lookup lookup% samples], "call")
          shown.each { add_site(table, _1) }
          table.write
          rest = sites.size - shown.size
          note("… #{Units.plural(rest, "more site")} (--limit 0 shows all)") if rest.positive?
          terminal.line
        end

        def add_site(table, site)
          function = tables.functions[site.function]
          table.add([amount(site.time), share(site.time), Units.count(site.samples)],
                    "#{site.name || "a call"} in #{function.name}",
                    place: Model::SourcePath.place(function.file, site.line))
        end
      end
    end
  end
end
