# frozen_string_literal: true

# Renders a page for each request. One line makes most of the garbage; another one leaks.
class Greeter
  def initialize
    @banners = {}
  end

  def page(name, at) = "#{banner(name, at)}\n#{filler}"

  private

  def filler = "." * 20_000

  def banner(name, at)
    @banners[[name, at]] ||= "Welcome, #{name}! ".ljust(1000, "-")
  end
end

GREETER = Greeter.new
5000.times { |request| GREETER.page(%w[Ada Grace][request % 2], Time.at(request)) }
