# frozen_string_literal: true

require_relative "base"

module Rbsight
  module Report
    module Text
      # The sites that were bound to one method (--target), or that never ran (--uncalled).
      class SiteSearch < Base
        UNCALLED_ROWS = 100

        def write(io)
          @sites = view.sites
          super
        end

        private

        def empty? = false
        def write_body = view.uncalled? ? write_uncalled : write_bound

        # All of them by default: a renaming needs every one.
        def write_bound
          terminal.paragraph("#{Units.plural(@sites.size, "site")} reached #{view.target}:")
          write_sites(view.limited(@sites), %w[calls]) do |site|
            [Units.count(site.receivers.select { _1.target == view.target.to_s }.sum(&:calls))]
          end
          name = view.target.to_s.sub(/\A.*[#.](?=.)/, "")
          unseen = view.site_list.to_a.select { _1.calls.zero? && _1.name == name }
          return if unseen.empty?

          terminal.line
          terminal.paragraph("These call `#{name}` too, but were not seen to run, so their target is unknown:")
          write_sites(unseen, []) { [] }
        end

        def write_uncalled
          uncalled, unobservable = @sites.partition { _1.state == "uncalled" }
          shown = view.limited(uncalled, UNCALLED_ROWS)
          count = Units.plural(uncalled.size, "site")
          terminal.paragraph("#{count} in the project's loaded files never ran while recording.")
          write_sites(shown, []) { [] }
          note("… #{Units.count(uncalled.size - shown.size)} more (--limit 0 shows all)") if shown.size < uncalled.size
          return if unobservable.empty?

          note("#{Units.count(unobservable.size)} more are not observable: they could have run without an event " \
               "(-f json lists them).")
        end

        def write_sites(sites, headings)
          return if sites.empty?

          table = Table.new(terminal, headings, "site", keep: :start)
          sites.each do |site|
            via = " (from C, by #{site.row.via})" if site.row.via
            text = "#{Model::SourcePath.place(site.file, site.line)}  #{site.name}#{via}"
            table.add(yield(site), [text, *view.site_list.source(site.file, site.line)].join("  | "))
          end
          table.write
        end
      end
    end
  end
end
