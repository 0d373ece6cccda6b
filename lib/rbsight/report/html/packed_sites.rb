# frozen_string_literal: true

require_relative "../../call_sites/site_list"

module Rbsight
  module Report
    module Html
      # Call sites as columns, which take a third of the room of rows. Each site has a part for each context, so that
      # the page can filter them, and each part has receivers. js/data/unpack_sites.js reverses this.
      class PackedSites
        # `texts` has, for each column of texts, those that it brings in.
        attr_reader :texts

        def initialize(view, function_ids)
          @tables = view.tables
          @texts = {}
          @sites = view.sites
          @function_ids = function_ids
        end

        # These two change little from row to row.
        def places
          { "sites.fn" => @sites.map { @function_ids.fetch(_1.function) }, "sites.line" => @sites.map(&:line) }
        end

        def columns
          by_place = parts_by_place
          parts = @sites.map { by_place.fetch(place(_1), []) }
          counted = parts.flatten(1).map(&:last)
          { "sites.parts" => parts.map(&:size), "parts.context" => parts.flatten(1).map(&:first),
            **site_texts, **counts(counted), **receivers(counted.flat_map(&:receivers)) }
        end

        private

        def place(site) = [site.file, site.line, site.row.node_id, site.row.via, site.name]

        def parts_by_place
          @tables.sites.group_by(&:context).each_with_object({}) do |(context, rows), parts|
            CallSites::SiteList.new(@tables.with(sites: rows)).to_a.each { (parts[place(_1)] ||= []) << [context, _1] }
          end
        end

        def site_texts
          { **coded("sites.name", @sites.map(&:name)), **coded("sites.kind", @sites.map(&:kind)),
            **coded("sites.via", @sites.map { _1.row.via.to_s }), **coded("sites.state", @sites.map(&:state)) }
        end

        def counts(parts)
          misses = CallSites::SiteList::CAUSES.to_h do |cause|
            ["parts.#{cause}", parts.map { _1.misses_by_cause.fetch(cause, 0) }]
          end
          { "parts.calls" => parts.map(&:calls), "parts.classes" => parts.map(&:classes),
            "parts.receivers" => parts.map { _1.receivers.size }, **misses }
        end

        def receivers(all)
          { "receivers.calls" => all.map(&:calls), "receivers.singleton" => all.map { _1.singleton ? 1 : 0 },
            **coded("receivers.class", all.map(&:class_name)),
            **coded("receivers.target", all.map(&:target), @tables.functions.map(&:name)) }
        end

        # 0 for a text that is new, else its number from 1. Those that are `known` to the page have the first numbers.
        def coded(name, values, known = [])
          fresh = texts[name] = []
          numbers = known.each.with_index(1).to_h
          codes = values.map do |text|
            numbers.fetch(text) do
              numbers[text] = known.size + (fresh << text).size
              0
            end
          end
          { name => codes }
        end
      end
    end
  end
end
