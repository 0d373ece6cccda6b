require_relative "shop"

def attempt
  yield
  p :passed
rescue StandardError => e
  p e.class
end

show RubyProf::Profile.profile { CART.price; CART.refuse }
show RubyProf::Profile.profile { CART.price; exit 3 }
attempt { RubyProf::Profile.profile(allow_exceptions: true) { CART.refuse } }
%i[stop pause resume profile].each { |step| attempt { RubyProf::Profile.new.public_send(step) } }
[{ measure_mode: 9 }, { unknown: 1 }, { include_threads: 1 }].each { |options| attempt { RubyProf::Profile.new(**options) } }

profile = RubyProf::Profile.new.start
attempt { profile.start }
attempt { profile.exclude_methods!(Cart, :price) }
p profile.running?, profile.paused?, profile.pause.paused?, profile.resume { :value }, profile.paused?
profile.stop

profile = RubyProf::Profile.new
profile.exclude_methods!(Cart, :countdown, [:ping])
profile.exclude_methods!(Taxes, :tax)
profile.exclude_method!(Integer, :times)
profile.exclude_singleton_methods!(Taxes, :rate)
profile.exclude_singleton_methods!(CART, :gift)
show profile.profile { CART.checkout; CART.gift }
show RubyProf::Profile.profile(exclude_common: true) { Cart.build.checkout; { a: 1 }.map { CART.price } }

first, second = Array.new(2) { RubyProf::Profile.new }
first.start
CART.price
second.start
CART.gift
Taxes.rate
first.stop
CART.countdown(1)
second.stop
[first, second].each do |result|
  p result.threads.first.methods.map { [_1.full_name, _1.called] }.reject { _1[0].include?("RubyProf") }.sort
end
