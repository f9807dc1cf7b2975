require "minitest/autorun"
require_relative "shelf"

class ShelfTest < Minitest::Test
  def setup
    @shelf = Shelf.new
    @shelf.add("Knots", 120)
    @shelf.add("Tides", 300)
  end

  def test_finished_books_are_not_unread
    @shelf.finish("Knots")
    assert_equal ["Tides"], @shelf.unread.map(&:title)
  end

  def test_rejects_a_book_without_pages
    assert_raises(ArgumentError) { @shelf.add("Blank", 0) }
  end
end
