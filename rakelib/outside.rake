# frozen_string_literal: true

require_relative "support/layouts"

desc "Generate the table of CRuby's layouts from the header gem"
task(:layouts) { File.write(Layouts::TABLE, Layouts.new.table) }

namespace :layouts do
  desc "Check that the table of CRuby's layouts is current"
  task(:check) do
    abort "#{Layouts::TABLE} is out of date: rake layouts" if File.read(Layouts::TABLE) != Layouts.new.table
  end
end
