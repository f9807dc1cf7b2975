Book = Struct.new(:title, :pages, :finished)

class Shelf
  def initialize
    @books = {}
  end

  def add(title, pages)
    raise ArgumentError, "pages must be positive" unless pages.positive?

    @books[title] ||= Book.new(title, pages, false)
  end

  def finish(title)
    @books.fetch(title).finished = true
  end

  def unread
    @books.values.reject(&:finished)
  end

  def pages_left
    unread.sum(&:pages)
  end
end
